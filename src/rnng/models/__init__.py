"""Model families, and the folder that holds a trained one."""
