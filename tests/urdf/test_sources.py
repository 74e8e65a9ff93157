from robotrl.setup.urdf.sources import MeshFiles


def test_no_mesh_is_read_beyond_the_folders_that_are_sought(tmp_path):
    (folder := tmp_path / "a/b/c/d").mkdir(parents=True)
    far, near = tmp_path / "far.stl", folder.parent / "near.stl"
    far.touch()
    near.touch()
    (folder / "link.stl").symlink_to(far)
    files = MeshFiles(folder / "robot.urdf", ("stl",), unread := [])
    for name in (str(far), f"file:////{far}", "../../../../far.stl", "link.stl"):
        assert files.find(name) is None
    assert unread == ["far.stl (missing)", "link.stl (missing)"]
    for name in (str(near), "../near.stl", "package://renamed/near.stl"):
        assert files.find(name).resolve() == near.resolve()
