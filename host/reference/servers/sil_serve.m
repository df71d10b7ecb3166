function sil_serve()
  % Calls the functions of the .m files in the current folder, for sil. sil_serve.py describes the
  % requests and the replies.
  mlock();
  crash_dumps_octave_core(false);
  page_screen_output(false);
  warning('off', 'Octave:function-name-clash');
  warning('off', 'Octave:shadowed-function');
  add_coder_stubs(getenv('SIL_SERVER_SCRATCH'));
  folder = pwd();
  requests = fopen('/dev/fd/3', 'r');
  replies = fopen('/dev/fd/4', 'w');
  % The file and the function that `callable` is for.
  loaded = '';
  while true
    command = read_line(requests);
    if isempty(command), break; end
    file = read_line(requests);
    name = read_line(requests);
    status = 'ok';
    body = '';
    try
      if strcmp(command, 'call'), [inputs, wishes] = read_call(requests); end
      if ~strcmp(pwd(), folder), cd(folder); end
      if strcmp(command, 'reset')
        clear -functions;
        clear -global;
        loaded = '';
      elseif strcmp(command, 'files')
        body = strjoin(files_named_from(fullfile(folder, file)), "\n");
      else
        if ~strcmp(loaded, [file ':' name])
          loaded = '';
          callable = make_callable(file, name);
          loaded = [file ':' name];
        end
        if strcmp(command, 'call')
          body = call(callable, inputs, wishes);
        else
          body = arity(callable);
        end
      end
    catch failure
      status = 'error';
      body = describe(failure, folder);
    end
    fflush(stdout);
    fprintf(replies, "%s %d\n", status, numel(body));
    fwrite(replies, uint8(body));
    fflush(replies);
  end
end

% fgetl would wait for the character after the line.
function line = read_line(requests)
  line = '';
  while true
    next = fread(requests, 1, 'char=>char');
    if isempty(next) || next == "\n", return; end
    line(end + 1) = next;
  end
end

function array = from_row_major(values, shape)
  shape(end + 1:2) = 1;
  array = permute(reshape(values, shape(end:-1:1)), numel(shape):-1:1);
end

function values = to_row_major(array)
  % Octave 7 permutes a diagonal matrix wrongly unless it is square.
  if isnumeric(array), array = full(array); end
  values = reshape(permute(array, ndims(array):-1:1), [], 1);
end

% Its numbers come as a column, in row-major order.
function [values, shape, is_complex] = read_array(requests)
  [type, rest] = strtok(read_line(requests));
  numbers = sscanf(rest, '%f')';
  is_complex = numbers(1) == 1;
  shape = numbers(3:end);
  stored = strrep(strrep(strrep(type, 'float32', 'single'), 'float64', 'double'), 'bool', 'uint8');
  values = zeros(0, 1, stored);
  if prod(shape) > 0
    values = fread(requests, prod(shape) * (1 + is_complex), [stored '=>' stored]);
  end
  if is_complex, values = complex(values(1:2:end), values(2:2:end)); end
  if strcmp(type, 'bool'), values = values ~= 0; end
end

function value = read_argument(requests)
  numbers = sscanf(read_line(requests), '%f')';
  outer = numbers(3:end);
  if numbers(1) == 0
    [values, shape, is_complex] = read_array(requests);
    value = from_row_major(values, shape);
    if is_complex, value = complex(value); end
    return;
  end
  structs = repmat({struct()}, prod(outer), 1);
  for field = 1:numbers(1)
    path = strsplit(read_line(requests), '.');
    [values, shape] = read_array(requests);
    inner = shape(numel(outer) + 1:end);
    values = reshape(values, prod(inner), []);
    for k = 1:numel(structs)
      structs{k} = setfield(structs{k}, path{:}, from_row_major(values(:, k), inner));
    end
  end
  value = from_row_major(vertcat(structs{:}), outer);
end

% Each wish is the names of a struct's fields, or none for an array.
function [inputs, wishes] = read_call(requests)
  counts = sscanf(read_line(requests), '%f');
  inputs = cell(1, counts(1));
  wishes = cell(1, counts(2));
  for k = 1:numel(inputs), inputs{k} = read_argument(requests); end
  for k = 1:numel(wishes)
    numbers = sscanf(read_line(requests), '%f');
    wishes{k} = cell(1, numbers(1));
    for field = 1:numbers(1), wishes{k}{field} = read_line(requests); end
  end
end

function refuse(varargin)
  error('sil:refusal', varargin{:});
end

function bytes = bytes_of(values, shape)
  if ~(isnumeric(values) || islogical(values) || ischar(values))
    refuse('returns a %s, not numbers', class(values));
  end
  values = full(values);
  is_complex = iscomplex(values);
  if isinteger(values)
    type = class(values);
  else
    type = 'float64';
    values = double(values);
  end
  if is_complex, values = [real(values), imag(values)].'; end
  head = sprintf('%s %d %d%s', type, is_complex, numel(shape), sprintf(' %d', shape));
  bytes = [uint8([head "\n"]), reshape(typecast(values(:), 'uint8'), 1, [])];
end

% The field's values in each struct of an array, one after the other.
function bytes = bytes_of_field(structs, name)
  path = strsplit(name, '.');
  try
    parts = arrayfun(@(one) getfield(one, path{:}), to_row_major(structs), 'UniformOutput', false);
    columns = cellfun(@to_row_major, parts, 'UniformOutput', false);
  catch
    refuse('returns no struct with the field %s', name);
  end
  shape = size(structs);
  if ~isempty(parts), shape = [shape, size(parts{1})]; end
  bytes = bytes_of(vertcat(columns{:}), shape);
end

function body = call(callable, inputs, wishes)
  results = cell(size(wishes));
  [results{:}] = feval(callable, inputs{:});
  body = zeros(1, 0, 'uint8');
  for k = 1:numel(results)
    if isempty(wishes{k})
      body = [body, bytes_of(to_row_major(results{k}), size(results{k}))];
    end
    for field = wishes{k}, body = [body, bytes_of_field(results{k}, field{1})]; end
  end
end

% A function may be given fewer arguments than it names, and ask `nargin`.
function body = arity(callable)
  most = nargin(callable);
  if most < 0, most = 2^20; end
  body = sprintf('0 %d', most);
end

% A file's first function goes by the file's name. Any other is reached by reading the file as a
% script.
function callable = make_callable(file, name)
  text = fileread(file);
  code = regexprep(text, '(^|\n)\s*%\{.*?\n\s*%\}|[%#][^\n]*|\.\.\.[^\n]*\n|^\xEF\xBB\xBF', ' ');
  heads = regexp(code, '(?:^|[\n;,])\s*function\s*(?:(?:\[[^\]]*\]|\w+)\s*=)?\s*(\w+)', 'tokens');
  names = cellfun(@(head) head{1}, heads, 'UniformOutput', false);
  [~, stem] = fileparts(file);
  is_function_file = ~isempty(regexp(code, '^\s*function\>', 'once'));
  is_first = is_function_file && ~isempty(names) && any(strcmp(name, {names{1}, stem}));
  if ~is_first && ~any(strcmp(names, name)), refuse('is no function of %s', file); end
  if is_first && isvarname(stem)
    callable = str2func(stem);
    return;
  end
  copy = fullfile(getenv('SIL_SERVER_SCRATCH'), 'as_script', file);
  [~, ~] = mkdir(fileparts(copy));
  script = fopen(copy, 'w');
  fwrite(script, ["1;\n" text]);
  fclose(script);
  source(copy);
  callable = str2func(name);
end

% The file, and those in its folder and in private/ that it or they name.
function files = files_named_from(first)
  folder = fileparts(first);
  others = [dir(folder); dir(fullfile(folder, 'private', '*.m'))];
  others = others(~[others.isdir]);
  files = {first};
  read = 0;
  while read < numel(files)
    read = read + 1;
    if ~endsWith(files{read}, '.m'), continue; end
    text = regexprep(fileread(files{read}), '(^|\n)\s*[%#][^\n]*', "\n");
    words = regexp(text, '\w+', 'match');
    for other = others'
      [~, stem, extension] = fileparts(other.name);
      is_named = any(strcmp(words, stem)) && any(strcmp(extension, {'.m', '.mat'}));
      if is_named || ~isempty(strfind(text, other.name))
        files = unique([files, {fullfile(other.folder, other.name)}], 'stable');
      end
    end
  end
end

function body = describe(failure, folder)
  body = failure.message;
  if strcmp(failure.identifier, 'sil:refusal'), return; end
  body = ['raised the error: ' body];
  copies = fullfile(getenv('SIL_SERVER_SCRATCH'), 'as_script');
  for frame = failure.stack'
    if endsWith(frame.file, 'sil_serve.m'), break; end
    % A copy has one more line at its top.
    line = frame.line - strncmp(frame.file, copies, numel(copies));
    body = sprintf('%s\n  in %s at %s:%d', body, frame.name, strrep(frame.file, copies, folder), line);
  end
end

% What MATLAB Coder's pragmas do when MATLAB runs them: nothing, or return their argument.
function add_coder_stubs(scratch)
  nothing = {'+gpu/kernelfun', '+gpu/kernel', '+gpu/nokernel', '+gpu/constantMemory', ...
             '+gpu/iterations', '+gpu/persistentMemory', 'inline', 'varsize', 'extrinsic', ...
             'cinclude', 'cstructname', 'allowpcode', 'rowMajor', 'columnMajor', 'updateBuildInfo', ...
             'noImplicitExpansionInFunction', 'mustBeConst', 'reservedName'};
  same = {'nullcopy', 'unroll', 'ignoreConst', 'ignoreSize'};
  stubs = [nothing, same, {'const', 'target', 'isColumnMajor', 'isRowMajor', 'load'};
           repmat({''}, size(nothing)), repmat({'varargout = varargin(1:min(1, nargin));'}, size(same)), ...
           {['if is_function_handle(varargin{1}), [varargout{1:max(1, nargout)}] = feval(varargin{:}); ' ...
             'else, varargout = varargin(1); end'], 'varargout = {strcmpi(varargin{1}, ''MATLAB'')};', ...
            'varargout = {true};', 'varargout = {false};', 'varargout = {load(varargin{:})};'}];
  [~, ~] = mkdir(fullfile(scratch, 'stubs', '+coder', '+gpu'));
  for stub = stubs
    [~, name] = fileparts(stub{1});
    file = fopen(fullfile(scratch, 'stubs', '+coder', [stub{1} '.m']), 'w');
    fprintf(file, "function varargout = %s(varargin)\n  %s\nend\n", name, stub{2});
    fclose(file);
  end
  addpath(fullfile(scratch, 'stubs'), '-end');
end
