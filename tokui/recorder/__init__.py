"""Records a program's calls to models, through a relay on loopback."""
