"""Who saw or changed what; and a pupil's data leaving: expired, exported or erased."""
