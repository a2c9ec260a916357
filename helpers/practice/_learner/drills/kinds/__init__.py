"""The kinds of question: a module for each lesson.

Every public function of a module is a kind, and so is each ``Why``. Learners' progress
files hold these names, so a kind must not be renamed.
"""
