"""Gaits in the forms that robots and other programs take."""

# By name, so that listing them imports nothing heavy. Each is a `result.Exporter`.
FORMATS = {
    "csv": "robotrl.export.table:export",
    "header": "robotrl.export.header:export",
    "petoi": "robotrl.export.petoi:export",
}
