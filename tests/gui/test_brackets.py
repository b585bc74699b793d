import PIL.Image

from tests.brackets import bracket, room


def test_a_bracket_is_recognised_scored_and_explained(tab, settle, tmp_path):
    paths = [tmp_path / f"{name}.png" for name in ("dark", "middle", "bright")]
    for path, frame in zip(paths, bracket(room()[:96, 120:220]), strict=True):
        PIL.Image.fromarray(frame).save(path)
    tab.open_files(paths)
    settle()
    tab.fuse_button.click()
    settle()
    assert "Fused as an exposure bracket" in tab.status.message.text()
    tab.evidence.inspect(tab.fused, 70, 70)
    settle()
    assert "mid-grey" in tab.evidence.summary.text()
    assert all("contrast" in row.title for row in tab.evidence.atoms.rows)
    tab.compare_button.click()
    settle()
    table = tab.methods.table.table
    assert list(table.header[-2:]) == ["Contrast kept", "Time (s)"]
    assert all(0 < row[-2] < 1 for row in table.rows)
