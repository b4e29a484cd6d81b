"""Messages in the app, and by e-mail where it is set up."""
