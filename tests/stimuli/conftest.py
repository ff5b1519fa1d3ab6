import json

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen


@pytest.fixture(scope="session")
def pools(pytestconfig):
    return json.loads((pytestconfig.rootpath / "protocols/features.json").read_text("utf-8"))


@pytest.fixture(scope="session")
def lab_font(tmp_path_factory):
    """A font with only some Japanese: each character is a block, and the full stop a small one."""

    def block(side):
        pen = TTGlyphPen(None)
        pen.moveTo((100, 0))
        for corner in [(100, side), (100 + side, side), (100 + side, 0)]:
            pen.lineTo(corner)
        pen.closePath()
        return pen.glyph()

    glyphs = {".notdef": block(500), "full": block(800), "stop": block(200)}
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord("実"): "full", ord("験"): "full", ord("。"): "stop"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 100)))
    font.setupHorizontalHeader()
    path = tmp_path_factory.mktemp("Études 実験") / "lab.ttf"
    font.save(path)
    return path
