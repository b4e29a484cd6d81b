"""What is served beside Django's views: sockets, media and the upload gate."""
