API_KEY = "the skill has a module of this name"
