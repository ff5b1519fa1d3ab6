"""The schema of a protocol file. `protocols.checks` holds the rules that span several keys."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, PrivateAttr, model_validator

from protocols.features import Pictures
from protocols.phases import Label, Phase, Range, Rewards
from protocols.settings import Asset, Mistake, Settings

LONGEST_TIME = 60


def _action(text: str) -> str:
    if not re.fullmatch("[Aa][1-9]", text):
        raise Mistake(f"expected an action from A1 to A9, found '{text}'.")
    return text.upper()


Action = Annotated[str, AfterValidator(_action)]
Code = Annotated[int, Field(ge=1, le=255)]
Words = Annotated[str, Field(max_length=2000)]


class Seconds(Range):
    """A fixed time, or the range from which each trial's is drawn."""

    min: float = Field(ge=0)
    max: float = Field(ge=0)

    @model_validator(mode="after")
    def _in_seconds(self) -> Self:
        if self.max > LONGEST_TIME:
            raise Mistake(
                f"times are in seconds, up to {LONGEST_TIME}. Did you mean {self.max / 1e3:g}?"
            )
        return self


def _time(default: float, description: str) -> Any:
    return Field(default, validate_default=True, description=description)


class Timing(Settings):
    deadline: Seconds = _time(1.5, "Time to answer.")
    feedback_delay: Seconds = _time(0.1, "Key to feedback.")
    feedback: Seconds = _time(0.5, "Length of the feedback.")
    iti: Seconds = _time(2.25, "Interval between trials.")

    @model_validator(mode="after")
    def _visible(self) -> Self:
        for name in ("deadline", "feedback"):
            if getattr(self, name).min <= 0:
                raise Mistake("expected a time above 0.", name)
        return self


class Breaks(Settings):
    between_blocks: bool = True
    every: Annotated[int, Field(ge=1)] | None = Field(None, description="Trials between breaks.")
    at_least: float = Field(0, ge=0, le=3600, description="Seconds before space ends a break.")
    lead_in: float = Field(
        2, ge=0, le=60, description="Seconds from any waiting screen to a trial."
    )


class Order(Settings):
    longest_run: int = Field(3, ge=1, description="Most times running that an input may appear.")
    balance_steps: bool = Field(True, description="Balance stay and switch on each dimension.")


class Codes(Settings):
    start: Code = 1
    end: Code = 2
    pause: Code = 3
    go_on: Code = 4
    first_response: Code = Field(11, description="A1's code; the other actions count up.")
    correct: Code = 21
    incorrect: Code = 22
    miss: Code = 23
    first_phase: Code = Field(31, description="The first phase's code; the others count up.")
    first_onset: Code = Field(101, description="The first picture's code; the others count up.")
    onset_per_picture: bool = Field(True, description="If false, all onsets share one code.")


class Sounds(Settings):
    correct: Asset | None = Field(None, description="A sound file in place of the rising tone.")
    incorrect: Asset | None = Field(None, description="A sound file in place of the falling tone.")


class Text(Settings):
    """All that a participant reads. `{keys}` stands for the response keys."""

    instructions: list[Words] = Field(
        [
            "You will see one picture at a time. Each picture has one correct key among {keys}. "
            "Find out which by trial and error.\n\nPress space to go on.",
            "After a correct key, a tone rises and the bar grows. After a wrong key, a tone falls "
            "and the bar shrinks.\n\nAnswer every picture, as quickly and accurately as you can."
            "\n\nPress space to go on.",
        ],
        max_length=50,
    )
    key_check: Words = "Rest your fingers on the keys, and press the one that is lit."
    wrong_key: Words = "That was {key}. Press the one that is lit."
    wait: Words = "Please wait. The experimenter will start the task."
    pause: Words = "Paused. Please wait for the experimenter."
    rest: Words = "Take a short break."
    after_practice: Words = "That was the practice. The task itself has new pictures."
    go_on: Words = "Press space to go on."
    correct: Words = ""
    incorrect: Words = ""
    closing: Words = "That was the last picture. Thank you!\n\nPlease wait for the experimenter."


class Question(Settings):
    ask: Words
    type: Literal["text", "number"] = "text"
    choices: list[Words] = Field(default_factory=list)

    @classmethod
    def spelt_out(cls, value: Any) -> Any:
        return {"ask": value} if isinstance(value, str) else value


class Protocol(Settings):
    """A study as one of its cells runs it. `variant` gives it for other levels of the factors."""

    name: Label
    description: Words = ""
    timing: Timing = Field(default_factory=Timing)
    actions: int = Field(ge=2, le=9, description="By default, the highest that a task-set names.")
    task_sets: dict[Label, dict[Label, Action]] = Field(description="Each stimulus's action.")
    contexts: dict[Label, Label] = Field(description="Each context's task-set.")
    phases: list[Phase] = Field(min_length=1, max_length=60)
    blocks: int = Field(1, ge=1, le=100, description="Runs through the phases, on fresh pictures.")
    rewards: Rewards = Field(default_factory=Rewards)
    order: Order = Field(default_factory=Order)
    breaks: Breaks = Field(default_factory=Breaks)
    key_mapping: Literal["random", "balanced", "fixed"] = "random"
    factors: dict[Label, Annotated[dict[Label, dict[str, JsonValue]], Field(min_length=1)]] = Field(
        {}, description="Between-person factors: for each level, what it changes in the protocol."
    )
    pictures: Pictures = Field(default_factory=Pictures)
    sounds: Sounds = Field(default_factory=Sounds)
    text: Text = Field(default_factory=Text)
    codes: Codes = Field(default_factory=Codes)
    questions: dict[Label, Question] = Field({}, max_length=50)
    models: list[str] = Field(["cts", "sts", "flat"], min_length=1, description="For the reports.")
    blind: bool = Field(False, description="Show the operator the quality checks alone.")

    _variants: dict[tuple[str, ...], "Protocol"] = PrivateAttr(default_factory=dict)

    @classmethod
    def spelt_out(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        named = re.findall(r": '[Aa]([1-9])'", str(value.get("task_sets")))
        return {"actions": max([2, *map(int, named)])} | value

    def variant(self, levels: Mapping[str, str]) -> "Protocol":
        if not self._variants:
            return self
        return self._variants[tuple(levels[factor] for factor in self.factors)]

    def with_variants(self, variants: dict[tuple[str, ...], "Protocol"]) -> "Protocol":
        whole = self.model_copy()
        whole._variants = variants
        return whole

    @property
    def task(self) -> str:
        """The name as a BIDS label."""
        return re.sub("[^A-Za-z0-9]", "", self.name)

    def correct_action(self, context: str, stimulus: str) -> int:
        """As an index: 0 is A1."""
        return int(self.task_sets[self.contexts[context]][stimulus][1:]) - 1

    def inputs(self, phase: Phase) -> list[tuple[str, str]]:
        return [
            (context, stimulus)
            for context in phase.contexts
            for stimulus in phase.stimuli or self.task_sets[self.contexts[context]]
        ]

    def phases_of(self, block: int) -> list[Phase]:
        """Block 0 is the practice."""
        return [phase for phase in self.phases if phase.practice == (block == 0)]

    @property
    def block_numbers(self) -> range:
        return range(0 if self.phases_of(0) else 1, self.blocks + 1)

    def length(self, phase: Phase) -> tuple[int, int]:
        """The fewest and the most trials that the phase can take."""
        repetition = sum(phase.frequency(*shown) for shown in self.inputs(phase))
        return repetition * phase.repetitions.min, repetition * phase.repetitions.max

    def assets(self) -> Iterator[Asset]:
        pictures = self.pictures
        used = [*getattr(pictures, pictures.context), *getattr(pictures, pictures.stimulus)]
        for item in (*used, pictures.font, self.sounds.correct, self.sounds.incorrect):
            if isinstance(item, Asset):
                yield item
