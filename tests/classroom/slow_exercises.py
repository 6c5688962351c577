"""Proves every exercise but the one that test_exercises.py proves."""

import proofs
import school

OTHERS = [one for one in school.course.all_exercises() if one.number != proofs.QUICK]
globals().update(proofs.classes_for(OTHERS, __name__))
