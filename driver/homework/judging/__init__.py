"""Whether one student's answers are right, and what to tell the student."""
