"""The default scan, as a row of stages: flatten, maps, calibrate, outline, describe."""
