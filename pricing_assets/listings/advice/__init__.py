"""What each listing should do about its price."""
