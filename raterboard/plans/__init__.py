"""Further marking worth doing: re-marks, second marks that mend the links, and the next deal."""
