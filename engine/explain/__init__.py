"""What is asked of a study once it has run: its drivers, closer looks, codes and predictions."""
