function sil_serve()
  % Calls the functions of the .m files in the current folder, for sil. sil_serve.py describes the
  % requests and the replies.
  mlock();
  crash_dumps_octave_core(false);
  page_screen_output(false);
  warning('off', 'Octave:function-name-clash');
  warning('off', 'Octave:shadowed-function');
  sil_toolboxes();
  folder = pwd();
  requests = fopen('/dev/fd/3', 'r');
  replies = fopen('/dev/fd/4', 'w');
  file_log = getenv('SIL_FILE_LOG');
  files = sil_files('start');
  while true
    command = read_line(requests);
    if isempty(command), break; end
    file = read_line(requests);
    name = read_line(requests);
    status = 'ok';
    body = '';
    try
      if strcmp(command, 'call'), [inputs, wishes, errors] = read_call(requests); end
      if ~strcmp(pwd(), folder), cd(folder); end
      if strcmp(command, 'reset')
        files = sil_files('reset', files);
      else
        if ~strcmp(files.current, file), files = sil_files('turn to', files, file); end
        known = find(strcmp(files.keys, [file ':' name]), 1);
        if isempty(known)
          files = sil_files('load', files, name);
          known = numel(files.keys);
        end
        if strcmp(command, 'call')
          body = call(files.handles{known}, inputs, wishes, errors);
        else
          body = arity(files.inputs(known));
        end
      end
    catch failure
      status = 'error';
      body = describe(failure, folder, file);
    end
    % The function may have called fclose('all').
    if ~strcmp(fopen(replies), '/dev/fd/4')
      requests = fopen('/dev/fd/3', 'r');
      replies = fopen('/dev/fd/4', 'w');
    end
    fflush(stdout);
    [~, ~] = stat(file_log);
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
function [inputs, wishes, errors] = read_call(requests)
  counts = sscanf(read_line(requests), '%f');
  errors = counts(3:end);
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

function body = call(callable, inputs, wishes, errors)
  results = cell(size(wishes));
  if any(errors)
    [results{:}] = sil_jitter(errors(1), errors(2), errors(3), callable, inputs);
  else
    [results{:}] = feval(callable, inputs{:});
  end
  body = zeros(1, 0, 'uint8');
  for k = 1:numel(results)
    if isempty(wishes{k})
      body = [body, bytes_of(to_row_major(results{k}), size(results{k}))];
    end
    for field = wishes{k}, body = [body, bytes_of_field(results{k}, field{1})]; end
  end
end

% A function may be given fewer arguments than it names, and ask `nargin`.
function body = arity(most)
  if most < 0, most = 2^20; end
  body = sprintf('0 %d', most);
end

function body = describe(failure, folder, current)
  body = failure.message;
  if strcmp(failure.identifier, 'sil:refusal'), return; end
  body = ['raised the error: ' body];
  for frame = failure.stack'
    if endsWith(frame.file, {'sil_serve.m', 'sil_files.m', 'sil_jitter.m'}), break; end
    % A file whose name is no function's name is run from a copy.
    name = regexprep(frame.name, '^sil_copy_\w+', current(1:end - 2));
    file = frame.file;
    if ~strcmp(name, frame.name), file = [folder '/' current]; end
    body = sprintf('%s\n  in %s at %s:%d', body, name, file, frame.line);
  end
end
