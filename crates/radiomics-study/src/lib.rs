//! Leak-free radiomic studies: recipes, nested validation and saved models.
