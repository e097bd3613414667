"""What each column and sheet holds: as the exam file says, or as only it can be, or else asked."""
