"""Homework: passes that students write, milestone by milestone.

course.py reads the milestones, and recording.py runs the reference passes on their programs.
judging.py holds an answer to that recording, running it through sandbox.py.
"""
