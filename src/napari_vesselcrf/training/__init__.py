"""Calibration, training and evaluation on labelled photographs."""
