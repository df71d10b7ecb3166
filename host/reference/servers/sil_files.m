function files = sil_files(action, files, name)
  % Finds the user's functions for sil_serve, and keeps their files apart. Each file has the folders
  % that it added to the path, and only it sees the functions that it defines.
  %
  % `keys` ("file:function"), `handles` and `inputs` (as nargin gives them) are of the functions
  % that were found. `defined` names the functions of the current file if that is a script, since
  % Octave shows those to everyone.
  switch action
    case 'start'
      copies = [getenv('SIL_SERVER_SCRATCH') '/copies'];
      [~, ~] = mkdir(copies);
      addpath(copies, '-end');
      files = afresh(ostrsplit(path(), pathsep()));
    case 'reset'
      files = turn_to(files, '');
      files = afresh(files.first_path);
      clear -functions;
      clear -global;
    case 'turn to'
      files = turn_to(files, name);
    case 'load'
      [handle, inputs, files.defined] = find_function(files.current, name, files.defined);
      files.keys{end + 1} = [files.current ':' name];
      files.handles{end + 1} = handle;
      files.inputs(end + 1) = inputs;
  end
end

function files = afresh(first_path)
  files = struct('first_path', {first_path}, 'current', '', 'defined', {{}}, 'keys', {{}}, ...
                 'handles', {{}}, 'inputs', [], 'visited', {{}}, 'added', {{}});
end

function files = turn_to(files, file)
  if ~isempty(files.defined)
    clear('-functions', files.defined{:});
    files.defined = {};
    is_kept = ~strncmp(files.keys, [files.current ':'], numel(files.current) + 1);
    files.keys = files.keys(is_kept);
    files.handles = files.handles(is_kept);
    files.inputs = files.inputs(is_kept);
  end

  theirs = folders_added(files.first_path);
  at = [find(strcmp(files.visited, files.current)), numel(files.visited) + 1](1);
  files.visited{at} = files.current;
  files.added{at} = theirs;
  own = [files.added(strcmp(files.visited, file)), {struct('front', {{}}, 'back', {{}})}]{1};
  files.current = file;
  if strcmp(spelled(own), spelled(theirs)), return; end
  for folder = [theirs.front, theirs.back], rmpath(folder{1}); end
  if ~isempty(own.front), addpath(own.front{:}); end
  if ~isempty(own.back), addpath(own.back{:}, '-end'); end
end

function text = spelled(added)
  text = sprintf('%s:', added.front{:}, '', added.back{:});
end

% Those before Octave's own, and those after.
function added = folders_added(first_path)
  added = struct('front', {{}}, 'back', {{}});
  now = ostrsplit(path(), pathsep());
  if numel(now) == numel(first_path), return; end
  is_new = ~ismember(now, first_path);
  is_behind = cumsum(~is_new) > 1;
  added.front = now(is_new & ~is_behind);
  added.back = now(is_new & is_behind);
end

function [handle, inputs, defined] = find_function(file, name, defined)
  bytes = fileread(file);
  % Names are ASCII. A comment may be in any encoding, and regular expressions take only UTF-8.
  text = bytes;
  text(double(text) > 127) = ' ';
  comments = '(^|\n)\s*[%#]\{\s*\n.*?\n\s*[%#]\}|[%#][^\n]*|\.\.\.[^\n]*\n';
  strings = '"(?:[^"\\\n]++|\\.)*+"|(?<![\w)\]}.''])(?:''[^''\n]*'')+';
  code = regexprep(text, [comments '|' strings], ' ');
  head = '\s*function\>\s*(?:(?:\[[^\]]*\]|\w+)\s*=)?\s*';
  first = regexp(code, ['^' head '(\w+)'], 'tokens', 'once');
  if isempty(first)
    if isempty(defined), defined = run_script(file, text); end
    if ~any(strcmp(defined, name))
      if ~isempty(defined), clear('-functions', defined{:}); end
      error('sil:refusal', 'is no function of %s', file);
    end
    handle = evalin('base', ['@' name]);
    inputs = nargin(handle);
    return;
  end

  stem = file(1:end - 2);
  is_first = any(strcmp(name, {first{1}, stem}));
  place = [pwd() '/' file];
  if ~isvarname(stem)
    stem = ['sil_copy_' hash('md5', file)];
    place = [getenv('SIL_SERVER_SCRATCH') '/copies/' stem '.m'];
    write(place, bytes);
    rehash();
  end
  % Here, the name of one of our own functions would mean that one.
  handle = evalin('base', ['@' stem]);
  % This also shows a mistake in its syntax.
  inputs = nargin(handle);
  if is_first, return; end

  % Octave can tell nothing of a local function until it is called.
  found = regexp(code, ['[\n\r;,]' head name '\>\s*(?:\([^)]*\))?'], 'match', 'once');
  if isempty(found), error('sil:refusal', 'is no function of %s', file); end
  parameters = regexp(found, '(?<=[(,])\s*(?:\w+|~)(?=[^(\]]*\)$)', 'match');
  inputs = numel(parameters);
  if any(strcmp(strtrim(parameters), 'varargin')), inputs = -1; end
  handle = local_function(place, stem, name);
end

% Returns the names of the functions that it defines.
function defined = run_script(file, text)
  source([pwd() '/' file], 'base');
  words = unique(regexp(text, '[A-Za-z_]\w*', 'match'));
  defined = words(cellfun(@(word) evalin('base', ['exist("' word '")']), words) == 103);
end

% Octave has no call that reaches a local function from outside its file, but it loads a saved
% handle to one. The function then runs within its file, as if the first one had called it.
function handle = local_function(place, stem, name)
  element = @(text) sprintf(["# name: <cell-element>\n# type: string\n# elements: 1\n" ...
                             "# length: %d\n%s\n\n\n"], numel(text), text);
  saved = [getenv('SIL_SERVER_SCRATCH') '/handle.txt'];
  write(saved, [sprintf(["# name: handle\n# type: function handle\n# octaveroot: %s\n" ...
                         "# path: %s\n# subtype: scopedfunction\n%s\n# rows: 2\n# columns: 1\n"], ...
                        OCTAVE_EXEC_HOME(), place, name), element(name), element(stem)]);
  handle = load('-text', saved).handle;
end

function write(file, bytes)
  stream = fopen(file, 'w');
  fwrite(stream, bytes);
  fclose(stream);
end
