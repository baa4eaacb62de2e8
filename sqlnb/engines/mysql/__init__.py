"""MySQL, and what MariaDB shares with it."""
