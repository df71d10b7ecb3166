function sil_toolboxes()
  % Puts what a function that was written for MATLAB Coder or GPU Coder may call on the path:
  % Octave's packages, where they are installed, and stand-ins that act as in MATLAB's interpreter.
  % Those of one line are written here, and the others lie in matlab/.
  for name = {'image', 'signal'}
    try, pkg('load', name{1}); end
  end
  folder = fullfile(getenv('SIL_SERVER_SCRATCH'), 'stubs');
  write(folder, 'coder', '', {'inline', 'varsize', 'extrinsic', 'cinclude', 'cstructname', ...
        'allowpcode', 'rowMajor', 'columnMajor', 'updateBuildInfo', 'mustBeConst', ...
        'noImplicitExpansionInFunction', 'reservedName'});
  write(folder, 'coder.gpu', '', {'kernelfun', 'kernel', 'nokernel', 'constantMemory', ...
        'iterations', 'persistentMemory'});
  write(folder, 'coder.loop', '', {'interchange', 'parallelize', 'reverse', 'tile', ...
        'unrollAndJam', 'vectorize'});
  write(folder, 'coder.internal', '', {'prefer_const'});
  first = 'varargout = varargin(1:min(1, nargin));';
  write(folder, 'coder', first, {'nullcopy', 'unroll', 'ignoreConst', 'ignoreSize'});
  write(folder, '', first, {'gpuArray', 'gather'});
  write(folder, 'coder', 'varargout = {true};', {'isColumnMajor'});
  write(folder, 'coder', 'varargout = {false};', {'isRowMajor'});
  write(folder, 'coder.gpu', 'varargout = {false};', {'isGpuEnabled'});
  write(folder, 'coder', 'varargout = {load(varargin{:})};', {'load'});
  write(folder, 'coder', '[varargout{1:max(1, nargout)}] = feval(varargin{:});', ...
        {'sameSizeBinaryOp'});
  for name = {'sort', 'transpose', 'ctranspose'}
    write(folder, 'gpucoder', ...
          sprintf('[varargout{1:max(1, nargout)}] = builtin(''%s'', varargin{:});', name{1}), name);
  end
  products = ['written = varargin; for k = 1:nargin, written{k} = inputname(k, false); end; ' ...
              'varargout = sil_products(varargin, written, %d);'];
  write(folder, 'gpucoder', sprintf(products, 2), {'batchedMatrixMultiply', 'stridedMatrixMultiply'});
  write(folder, 'gpucoder', sprintf(products, 3), ...
        {'batchedMatrixMultiplyAdd', 'stridedMatrixMultiplyAdd'});
  % Each gives the new value and the old one.
  atomics = {'Add', 'a + b'; 'Sub', 'a - b'; 'Max', 'max(a, b)'; 'Min', 'min(a, b)';
             'Exch', 'b'; 'And', 'bitand(a, b)'; 'Or', 'bitor(a, b)'; 'Xor', 'bitxor(a, b)';
             'Inc', 'merge(a >= b, 0 * a, a + 1)'; 'Dec', 'merge(a == 0 || a > b, b, a - 1)';
             'CAS', 'merge(a == b, varargin{3}, a)'};
  for atomic = atomics'
    write(folder, 'gpucoder', ['[a, b] = varargin{1:2}; varargout = {' atomic{2} ', a};'], ...
          {['atomic' atomic{1}]});
  end
  addpath(folder, fullfile(fileparts(mfilename('fullpath')), 'matlab'), '-end');
end

function write(folder, package, body, names)
  if ~isempty(package), folder = [folder '/+' strrep(package, '.', '/+')]; end
  [~, ~] = mkdir(folder);
  for name = names
    file = fopen([folder '/' name{1} '.m'], 'w');
    fprintf(file, "function varargout = %s(varargin)\n  %s\nend\n", name{1}, body);
    fclose(file);
  end
end
