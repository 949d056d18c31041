"""What any question that fits a model to rows can look into afterwards: its drivers, and other tests of it."""
