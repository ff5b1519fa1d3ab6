"""One file for each model, named as users name it. Each holds a `MODEL`."""
