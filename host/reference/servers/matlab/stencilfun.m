function varargout = stencilfun(fun, array, window, varargin)
  % Calls `fun` for each sliding window, and with the indices of its result if it takes them.
  % Windows lie as those of conv2 do.
  written = cell(size(varargin));
  for k = 1:numel(varargin), written{k} = inputname(3 + k, false); end
  options = sil_options(struct('Shape', 'valid', 'Stride', 1, 'PaddingValue', 0, 'Preprocess', []), ...
                        varargin, written);
  rank = max(ndims(array), numel(window));
  window = [double(window(:)'), ones(1, rank - numel(window))];
  stride = double(options.Stride(:)');
  if ~isscalar(stride), stride(end + 1:rank) = 1; end
  switch lower(options.Shape)
    case 'valid', [before, after] = deal(0 * window);
    case 'same', [before, after] = deal(floor((window - 1) / 2), floor(window / 2));
    case 'full', [before, after] = deal(window - 1);
    otherwise, error('a stencil''s shape is valid, same or full, not %s', options.Shape);
  end
  if ~isempty(options.Preprocess), array = arrayfun(options.Preprocess, array); end
  shape = size(array, 1:rank);
  padded = repmat(cast(options.PaddingValue, class(array)), before + shape + after);
  inner = arrayfun(@(skip, count) skip + (1:count), before, shape, 'UniformOutput', false);
  padded(inner{:}) = array;

  counts = max(0, floor((before + shape + after - window) ./ stride) + 1);
  steps = cumprod([1, size(padded, 1:rank - 1)])';
  offsets = reshape((subscripts_of(window) - 1) * steps, window);
  places = subscripts_of(counts);
  corners = 1 + ((places - 1) .* stride) * steps;
  indices = num2cell(places(:, 1:index_count(fun, rank)));
  results = cell(numel(corners), max(1, nargout));
  for k = 1:numel(corners)
    [results{k, :}] = fun(reshape(padded(corners(k) + offsets), window), indices{k, :});
  end
  for k = 1:columns(results), varargout{k} = reshape(vertcat(results{:, k}), counts); end
end

% A row for each element of an array of this shape.
function rows = subscripts_of(shape)
  rows = cell(size(shape));
  [rows{:}] = ind2sub(shape, (1:prod(shape))');
  rows = [rows{:}];
end

% Octave can't tell how many arguments a built-in function takes.
function count = index_count(fun, rank)
  try
    count = min(max(nargin(fun) - 1, 0), rank);
  catch
    count = 0;
  end
end
