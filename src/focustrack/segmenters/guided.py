from focustrack.cues.network import *
from focustrack.segmenters.base import Segmentation
from focustrack.pixels import *
from focustrack.segmenters.colour import *
class GuidedSegmenter:
    def __init__(self, warm_start=True, device="cpu"): self.n=FocusNetwork(device); self.k=0
    def reset(self): self.k=0
    def segment(self, frame):
        rgb=frame.pixels.working_rgb
        from focustrack.cues.detail import detail_bands
        b=detail_bands(frame.pixels.luma,size_of(rgb))
        looks=[self.n(rgb,b,m) for m in ([False,True] if not self.k else [self.k%2==1])]; self.k+=1
        l,s=(np.mean(a,0) for a in zip(*looks)); e=np.exp(s)
        return Segmentation(1/(1+np.exp(-cv2.resize(l,size_of(rgb)).clip(-20,20))),deep=float(e[1]/e.sum()),reuse_for=.2)
