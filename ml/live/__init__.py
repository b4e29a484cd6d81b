"""Feedback while a pupil plays, from the trackers and judges that uploads use."""
