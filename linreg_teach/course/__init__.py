"""Exercises, assignments and grading.

A notebook needs only :mod:`linreg_teach.course.tutor`. Instructors use the ``linreg-teach``
command.
"""
