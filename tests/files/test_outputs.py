"""Files that are written again, and the user's edits of them."""

import pytest

from robotrl.files.outputs import Outputs


@pytest.fixture
def said():
    return []


@pytest.fixture
def outputs(tmp_path, said):
    return Outputs(tmp_path, said.append)


def texts(folder):
    return {path.name: path.read_text() for path in folder.glob("*.csv")}


def test_an_unedited_file_is_replaced_or_removed_without_a_word(outputs, said, tmp_path):
    for text in ("one", "two"):
        outputs.write(tmp_path / "a.csv", text)
    assert texts(tmp_path) == {"a.csv": "two"}
    outputs.write(tmp_path / "a.csv", None)
    assert (texts(tmp_path), said) == ({}, [])


def test_each_edit_is_set_aside_even_if_the_file_is_to_go(outputs, said, tmp_path):
    outputs.write(path := tmp_path / "a.csv", "one")
    for edit, text in (("mine", "two"), ("mine too", None)):
        path.write_text(edit)
        outputs.write(path, text)
    assert texts(tmp_path) == {"a-edited.csv": "mine", "a-edited-2.csv": "mine too"}
    assert "a-edited.csv" in said[0] and "a-edited-2.csv" in said[1]


def test_a_file_from_before_the_ledger_is_kept_but_not_called_edited(outputs, said, tmp_path):
    for name, text in (("a.csv", "old"), ("b.csv", "old"), ("same.csv", "new")):
        (tmp_path / name).write_text(text)
        outputs.write(tmp_path / name, "new")
    assert set(texts(tmp_path).values()) == {"new"}
    assert texts(tmp_path / "earlier") == {"a.csv": "old", "b.csv": "old"}
    assert len(said) == 1 and "edited" not in said[0].replace(str(tmp_path), "")
