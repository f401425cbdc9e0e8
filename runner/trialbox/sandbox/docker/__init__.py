"""Docker, through its SDK. Nothing of the runner's own file system is mounted."""
