"""What can be done with lessons: writing, reading, review, feedback, import and export."""
