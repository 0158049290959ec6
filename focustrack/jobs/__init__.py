"""The work of the commands, and the calls that programs start from."""
