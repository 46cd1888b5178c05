"""Every command as one QAction, which the menus, the buttons and the lanes' right-click menus share."""
