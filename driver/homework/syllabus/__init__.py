"""What is set: the milestones, and what the reference passes do on their programs."""
