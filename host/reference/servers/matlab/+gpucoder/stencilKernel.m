function result = stencilKernel(fun, array, window, shape, varargin)
  % The older form of stencilfun. Further arguments go to `fun`, and the result keeps the class.
  if nargin < 4, shape = 'full'; end
  result = cast(stencilfun(@(part) fun(part, varargin{:}), array, window, 'Shape', shape), ...
                class(array));
end
