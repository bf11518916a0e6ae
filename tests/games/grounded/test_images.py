import numpy as np
import pytest

from fcg import InputError
from games.clevr import Scene, read_scenes
from games.grounded.sensors import photographed

cv2 = pytest.importorskip("cv2")


def scene(name, *positions):
    return Scene([{"pixel_coords": list(p)} for p in positions], {}, {"image_filename": name})


@pytest.mark.parametrize("scale", [1, 2])
def test_drawn_discs_are_measured_at_any_resolution(tmp_path, scale):
    image = np.full((320 * scale, 480 * scale, 3), 120, np.uint8)
    cv2.circle(image, (200 * scale, 160 * scale), 37 * scale, (30, 30, 200), -1)
    cv2.circle(image, (300 * scale, 160 * scale), 18 * scale, (200, 30, 30), -1)
    cv2.imwrite(str(tmp_path / "one.png"), image)
    one = scene("one.png", (200 * scale, 160 * scale, 10), (300 * scale, 160 * scale, 10))
    found = photographed({0: one, 1: scene("two.png")}, tmp_path)
    assert list(found) == [0]
    red, blue = (thing["features"] for thing in found[0].objects)
    assert red["red"] > 0.6 < blue["blue"]
    assert (red["radius"], blue["radius"]) == pytest.approx((0.7, 0.35), abs=0.04)
    assert red["round"] > 0 > red["box"]


def test_what_cannot_be_measured_is_refused(tmp_path):
    (tmp_path / "one.png").write_text("no image")
    with pytest.raises(InputError, match="not an image"):
        photographed({0: scene("one.png", (1, 1, 10))}, tmp_path)
    with pytest.raises(InputError, match="pixel_coords"):
        photographed({0: scene("one.png", (1, 1))}, tmp_path)
    with pytest.raises(InputError, match="no image here"):
        photographed({0: scene("two.png")}, tmp_path)


def test_real_renders_give_size_and_shape_away(data):
    scenes = dict(list(read_scenes(data / "clevr/train_scenes.json.gz").items())[:30])
    found = photographed(scenes, data / "clevr/train_images")
    assert len(found) > 3
    for thing in (thing for scene in found.values() for thing in scene.objects):
        channels = thing["features"]
        assert (channels["radius"] > 0.5) == (thing["size"] == "large")
        assert (
            channels[{"cube": "box", "sphere": "round", "cylinder": "barrel"}[thing["shape"]]] > 0
        )
