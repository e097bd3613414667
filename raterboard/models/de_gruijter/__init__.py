"""De Gruijter's (1984) additive and nonlinear models, fitted to the essays that raters share."""
