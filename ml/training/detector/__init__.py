"""YOLOv3, which finds hands."""
