"""Pure functions of arrays. Equation numbers are those of Aldowma & Razzaque 2024."""
