"""Opening what the user gives: files, their kinds and their parts."""
