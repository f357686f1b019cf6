"""What kind of listing one is: its size, host, length of let and activity, and its likes."""
