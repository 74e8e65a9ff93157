"""Using a tuned gait: gait sets, driving, steering, getting up and exporting."""
