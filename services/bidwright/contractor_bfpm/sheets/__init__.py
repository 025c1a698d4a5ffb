"""The workbooks of a tender and of a calibration."""
