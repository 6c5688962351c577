"""The classroom: make check, hint, handout and grade. docs/teaching.md is the manual."""
