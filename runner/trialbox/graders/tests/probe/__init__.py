"""These files run inside the grading sandbox, on whatever versions the task has, and record each test's outcome."""
