"""What the listings' plots and maps share."""
