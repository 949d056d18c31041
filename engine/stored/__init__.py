"""What project files hold, as structs of its own."""
