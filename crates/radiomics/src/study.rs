//! Recipes, validation and saved models.
