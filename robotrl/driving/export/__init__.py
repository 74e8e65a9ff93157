"""Gaits in the forms that robots and other programs take."""

# By name, so that listing them imports nothing heavy. Each is a `result.Exporter`.
FORMATS = {
    "csv": "robotrl.driving.export.table:export",
    "sketch": "robotrl.driving.export.header:export_sketch",
    "header": "robotrl.driving.export.header:export",
    "petoi": "robotrl.driving.export.petoi:export",
}
