function options = sil_options(options, given, written)
  % Sets the fields of `options` that `given` names, in pairs of a name and a value.
  %
  % Octave takes `Name = value` for an assignment, and passes only the value. So `written` has each
  % argument as the caller wrote it.
  names = fieldnames(options);
  at = 1;
  while at <= numel(given)
    name = regexp(written{at}, '^\w+(?= = )', 'match', 'once');
    if isempty(name)
      name = given{at};
      at = at + 1;
    end
    if ~ischar(name) || ~any(strcmpi(name, names)) || at > numel(given)
      error('the options are %s, each with a value', strjoin(names', ', '));
    end
    options.(names{strcmpi(name, names)}) = given{at};
    at = at + 1;
  end
end
