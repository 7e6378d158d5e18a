"""Networks that switch their modules on and off."""
