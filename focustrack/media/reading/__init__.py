"""From a container or numbered pictures to upright frames with usable times."""
