"""`robotrl markers` and `robotrl camera`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from robotrl.cli import options, output
from robotrl.errors import InputError, command


def markers(
    out: Annotated[Path, Option(metavar="FILE", help="The PDF to write.")] = Path("markers.pdf"),
) -> None:
    """Write the camera's five markers, to print at true scale."""
    from robotrl.bench.measure.camera.sheet import marker_pdf
    from robotrl.files.text import write_new

    write_new(out, marker_pdf())
    said = f'Wrote {out}. Print it at 100% ("actual size"); its second page says what goes where.'
    output.print_result(False, {}, [said])


def camera(
    source: Annotated[
        str | None,
        Option(metavar="N|URL|FILE", help="A webcam (0 is the first), stream, video, or `twin`."),
    ] = None,
    length: Annotated[
        str | None, Option(metavar="METRES", help="From the start markers' centres to the far.")
    ] = None,
    width: Annotated[
        str | None, Option(metavar="METRES", help="From the left markers' centres to the right.")
    ] = None,
    camera_height: Annotated[
        str | None, Option(metavar="METRES", help="From the lens straight down to the floor.")
    ] = None,
    marker_height: Annotated[
        str | None, Option(metavar="METRES", help="Of the marker on the standing robot.")
    ] = None,
    file: Annotated[
        Path | None, Option("--camera", metavar="FILE", help="Check this camera file again.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The camera file to write (camera.yaml).")
    ] = None,
    picture: Annotated[
        Path | None, Option(metavar="FILE", help="Save the view, with what was found, as a PNG.")
    ] = None,
    robot: options.Robot = "quad12",
    as_json: options.Json = False,
) -> None:
    """Set up a camera: see its view, fix it, and write its file.

    Nothing moves. Given a video, this also measures each walk in it.
    """
    from robotrl.bench.measure.camera.picture import annotated, as_png
    from robotrl.body.description import load_body
    from robotrl.files.text import require_new, write_new
    from robotrl.setup.camera import checking, describe_setup, save_setup
    from robotrl.setup.camera_view import check_facts, check_lines, check_until_ready

    body = load_body(robot)
    given = {
        "source": source,
        "arena_length_m": length,
        "arena_width_m": width,
        "camera_height_m": camera_height,
        "marker_height_m": marker_height,
    }
    setup = describe_setup(file, given, body)
    if file is None:
        out = out or Path("camera.yaml")
    elif out is None and any(given.values()):
        raise InputError(f"--out: {file} is never overwritten. Name a file for the changed values.")
    for path in filter(None, (out, picture)):
        require_new(path)
    with checking(setup, body) as run_check:
        check = run_check() if as_json or picture else check_until_ready(run_check, setup)
    lines = check_lines(check)
    if picture:
        write_new(picture, as_png(annotated(check.survey, setup)))
        lines.append(f"Wrote {picture}.")
    if not check.problems:
        if out:
            save_setup(setup, out)
            lines.append(f"Wrote {out}.")
        if not setup.is_recording:
            lines.append(
                f"The camera is ready. Tune with it: {command('tune', camera=out or file)}"
            )
    output.print_result(as_json, check_facts(check), lines)
    if check.problems:
        raise InputError("camera: not ready.\n- " + "\n- ".join(check.problems))
